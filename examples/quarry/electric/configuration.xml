<?xml version="1.0" encoding="UTF-8"?>
<configuration>
  <system>
    <resending_period value="15"/>
    <number_vehicles value="3"/>
    <safe_distance value="20"/>
    <battery_limit value="1000"/>
    <policy value="1"/>
    <obstacle_occurences value="0"/>
    <obstacle_number value="0"/>
    <obstacle_max_time value="0"/>
    <obstacle_max_duration value="0"/>
    <max_attempts value="2"/>
  </system>
  <machines>
    <machine id="0" type="hauler" leavingTime="10" fuelCapacity="7000" fuelConsumption="1"
      speed="15" emission="6" capacity="15" unloadTime="40">
      <tasks>2,4,2,4,0</tasks>
    </machine>
    <machine id="1" type="hauler" leavingTime="20" fuelCapacity="7000" fuelConsumption="1"
      speed="15" emission="6" capacity="15" unloadTime="40">
      <tasks>3,4,3,4,0</tasks>
    </machine>
    <machine id="2" type="hauler" leavingTime="30" fuelCapacity="7000" fuelConsumption="1"
      speed="15" emission="6" capacity="15" unloadTime="40">
      <tasks>2,4,2,4,0</tasks>
    </machine>
  </machines>
</configuration>
