/** What the RSU tells the vehicles. */
enum Notice {
    HELLO,
    WARNING
}
