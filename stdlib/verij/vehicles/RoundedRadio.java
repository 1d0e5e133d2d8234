package verij.vehicles;

/** See {@link Radio#rounded}. */
record RoundedRadio(Radio exact, double negligible) implements Radio {
    RoundedRadio {
        Require.between("a negligible probability", negligible, 0, 0.5);
    }

    @Override
    public double link(Station sender, Station receiver, Station[] stations) {
        double chance = exact.link(sender, receiver, stations);
        return chance < negligible ? 0 : chance > 1 - negligible ? 1 : chance;
    }
}
