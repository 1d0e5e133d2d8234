<?xml version="1.0" encoding="UTF-8"?>
<topology>
  <POIs>
    <poi id="0" x="1" y="0" type="ParkingStation"/>
    <poi id="1" x="3" y="1" type="ChargingStation" chargingTime="60"/>
    <poi id="2" x="0" y="3" type="LoadUnloadingPoint" loadTime="20"/>
    <poi id="3" x="2" y="3" type="LoadUnloadingPoint" loadTime="20"/>
    <poi id="4" x="1" y="5" type="LoadUnloadingPoint" loadTime="20"/>
  </POIs>
</topology>
