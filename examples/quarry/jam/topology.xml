<?xml version="1.0" encoding="UTF-8"?>
<topology>
  <POIs>
    <poi id="0" x="3" y="1" type="ParkingStation"/>
    <poi id="1" x="1" y="2" type="ChargingStation" chargingTime="30"/>
    <poi id="2" x="2" y="0" type="LoadUnloadingPoint" loadTime="2"/>
    <poi id="3" x="1" y="3" type="LoadUnloadingPoint" loadTime="2"/>
  </POIs>
</topology>
