package verij.vehicles;

/**
 * Lane changes by MOBIL, "minimizing overall braking induced by lane changes", of Kesting, Treiber and Helbing
 * (Ferreira's equations 3.6 to 3.10). A driver changes lane when that is both {@linkplain #isSafe safe} and worthwhile.
 *
 * <p>A <i>gain</i> is a vehicle's acceleration after the change minus its acceleration before, in m/s^2, by a model
 * such as {@link Idm}. The gain of a follower that does not exist is 0.
 *
 * @param politeness p, the weight of the followers' gains: 0 is selfish, 1 counts them like the driver's own
 * @param threshold the least advantage that is worth a change, in m/s^2, zero or more
 * @param safeBraking the hardest braking that a change may force on the new follower, in m/s^2, positive
 * @param rightBias how much the right lane is preferred, in m/s^2
 */
public record Mobil(double politeness, double threshold, double safeBraking, double rightBias) {
    /** Checks the constants. */
    public Mobil {
        Require.notNegative("the threshold", threshold);
        Require.positive("the safe braking", safeBraking);
    }

    /**
     * The constants of Table 3.2: a threshold of 0.1, safe braking of 4 and a bias of 0.3 m/s^2.
     *
     * @param politeness for which the table gives 0 to 1
     * @return those rules
     */
    public static Mobil withPoliteness(double politeness) {
        return new Mobil(politeness, 0.1, 4, 0.3);
    }

    /**
     * The safety criterion.
     *
     * @param newFollowerAcceleration of the vehicle behind in the target lane, after the change, in m/s^2
     * @return whether it need not brake harder than is safe
     */
    public boolean isSafe(double newFollowerAcceleration) {
        return newFollowerAcceleration >= -safeBraking;
    }

    /**
     * The incentive where all lanes are equal (equation 3.6; with a politeness of 1 and no threshold, equation 3.7).
     *
     * @param ownGain the driver's
     * @param newFollowerGain of the vehicle behind in the target lane
     * @param oldFollowerGain of the vehicle behind in the present lane
     * @return whether the change is worthwhile
     */
    public boolean favoursChange(double ownGain, double newFollowerGain, double oldFollowerGain) {
        return advantage(ownGain, newFollowerGain + oldFollowerGain) > threshold;
    }

    /**
     * The incentive to go back to the right under a keep-right rule (equation 3.8).
     *
     * @param ownGain the driver's
     * @param followerGain in the equation, that of the vehicle behind in the left lane
     * @return whether the change is worthwhile
     */
    public boolean favoursRight(double ownGain, double followerGain) {
        return advantage(ownGain, followerGain) > threshold - rightBias;
    }

    /**
     * The incentive to pull out to the left under a keep-right rule (equation 3.9).
     *
     * @param ownGain the driver's
     * @param followerGain in the equation, that of the vehicle behind in the left lane
     * @return whether the change is worthwhile
     */
    public boolean favoursLeft(double ownGain, double followerGain) {
        return advantage(ownGain, followerGain) > threshold + rightBias;
    }

    /**
     * The acceleration in the right lane where passing on the right is forbidden, except in a jam (equation 3.10).
     *
     * @param onTheRight the driver's acceleration behind the leader of the right lane, in m/s^2
     * @param onTheLeft what it would be behind the leader of the left lane, in m/s^2
     * @param speed the driver's, in m/s
     * @param leftLeaderSpeed in m/s
     * @param jamSpeed up to which traffic counts as a jam, in m/s; Ferreira suggests 30 km/h
     * @return m/s^2
     */
    public static double withoutPassingOnTheRight(
            double onTheRight, double onTheLeft, double speed, double leftLeaderSpeed, double jamSpeed) {
        return speed > leftLeaderSpeed && leftLeaderSpeed > jamSpeed ? Math.min(onTheRight, onTheLeft) : onTheRight;
    }

    private double advantage(double ownGain, double othersGain) {
        return ownGain + politeness * othersGain;
    }
}
