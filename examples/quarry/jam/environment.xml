<?xml version="1.0" encoding="UTF-8"?>
<environment>
  <segments>
    <segment id="seg___0_2" x="0" y="2" E="seg___0_3" directions="E"
      available="true" capacity="1" length="75" freespeed="14"/>
    <segment id="seg___0_3" x="0" y="3" S="seg___1_3" directions="S"
      available="true" capacity="1" length="75" freespeed="14"/>
    <segment id="seg___1_0" x="1" y="0" E="seg___1_1" directions="E"
      available="true" capacity="1" length="75" freespeed="14"/>
    <segment id="seg___1_1" x="1" y="1" NE="seg___0_2" E="seg___1_2" directions="NE,E"
      available="true" capacity="1" length="75" freespeed="14"/>
    <segment id="seg___1_2" x="1" y="2" S="seg___2_2" W="seg___1_1" directions="S,W"
      available="true" capacity="1" length="75" freespeed="14"/>
    <segment id="seg___1_3" x="1" y="3" S="seg___2_3" directions="S"
      available="true" capacity="1" length="75" freespeed="14"/>
    <segment id="seg___2_0" x="2" y="0" N="seg___1_0" directions="N"
      available="true" capacity="1" length="75" freespeed="14"/>
    <segment id="seg___2_1" x="2" y="1" W="seg___2_0" directions="W"
      available="true" capacity="1" length="75" freespeed="14"/>
    <segment id="seg___2_2" x="2" y="2" N="seg___1_2" SW="seg___3_1" W="seg___2_1" directions="N,SW,W"
      available="true" capacity="1" length="75" freespeed="14"/>
    <segment id="seg___2_3" x="2" y="3" W="seg___2_2" directions="W"
      available="true" capacity="1" length="75" freespeed="14"/>
    <segment id="seg___3_1" x="3" y="1" N="seg___2_1" directions="N"
      available="true" capacity="3" length="75" freespeed="14"/>
  </segments>
</environment>
