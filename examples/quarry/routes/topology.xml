<?xml version="1.0" encoding="UTF-8"?>
<topology>
  <POIs>
    <poi id="0" x="3" y="1" type="ParkingStation"/>
    <poi id="1" x="1" y="2" type="ChargingStation" chargingTime="30"/>
    <poi id="2" x="2" y="0" type="LoadUnloadingPoint" loadTime="2"/>
    <poi id="3" x="1" y="3" type="LoadUnloadingPoint" loadTime="2"/>
  </POIs>
  <routes>
    <route origin="0" destination="2" path="seg___3_1, seg___2_1, seg___2_0"/>
    <route origin="0" destination="3" path="seg___3_1, seg___2_1, seg___2_0, seg___1_0, seg___1_1, seg___0_2, seg___0_3, seg___1_3"/>
    <route origin="2" destination="3" path="seg___2_0, seg___1_0, seg___1_1, seg___0_2, seg___0_3, seg___1_3"/>
    <route origin="3" destination="2" path="seg___1_3, seg___2_3, seg___2_2, seg___2_1, seg___2_0"/>
    <route origin="2" destination="0" path="seg___2_0, seg___1_0, seg___1_1, seg___0_2, seg___0_3, seg___1_3, seg___2_3, seg___2_2, seg___3_1"/>
    <route origin="3" destination="0" path="seg___1_3, seg___2_3, seg___2_2, seg___3_1"/>
    <route origin="2" destination="1" path="seg___2_0, seg___1_0, seg___1_1, seg___1_2"/>
    <route origin="3" destination="1" path="seg___1_3, seg___2_3, seg___2_2, seg___2_1, seg___2_0, seg___1_0, seg___1_1, seg___1_2"/>
    <route origin="1" destination="2" path="seg___1_2, seg___2_2, seg___2_1, seg___2_0"/>
    <route origin="1" destination="3" path="seg___1_2, seg___2_2, seg___2_1, seg___2_0, seg___1_0, seg___1_1, seg___0_2, seg___0_3, seg___1_3"/>
    <route origin="1" destination="0" path="seg___1_2, seg___2_2, seg___3_1"/>
  </routes>
</topology>
