class Passenger {
    final Floor destination;

    Passenger(Floor destination) {
        this.destination = destination;
    }
}
