class PeriodicTask extends Task {
    PeriodicTask(int period, int best, int worst) {
        super(period, best, worst);
    }

    @Override
    boolean isTriggered() {
        return true;
    }
}
