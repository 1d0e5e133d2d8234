import verij.*;

class SporadicTask extends Task {
    SporadicTask(int leastGap, int best, int worst) {
        super(leastGap, best, worst);
    }

    @Override
    boolean isTriggered() {
        return VeriJ.NDChoice("interrupt");
    }
}
