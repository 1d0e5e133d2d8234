<?xml version="1.0" encoding="UTF-8"?>
<environment>
  <segments>
    <segment id="seg___0_0" x="0" y="0" E="seg___0_1" directions="E"
      available="true" capacity="3" length="75" freespeed="14"/>
    <segment id="seg___0_1" x="0" y="1" E="seg___0_2" directions="E"
      available="true" capacity="1" length="75" freespeed="14"/>
    <segment id="seg___0_2" x="0" y="2" E="seg___0_3" directions="E"
      available="true" capacity="2" length="75" freespeed="6"/>
    <segment id="seg___0_3" x="0" y="3" E="seg___0_4" directions="E"
      available="true" capacity="1" length="75" freespeed="6"/>
    <segment id="seg___0_4" x="0" y="4" S="seg___1_4" directions="S"
      available="true" capacity="1" length="75" freespeed="14"/>
    <segment id="seg___1_0" x="1" y="0" N="seg___0_0" directions="N"
      available="true" capacity="1" length="75" freespeed="14"/>
    <segment id="seg___1_1" x="1" y="1" N="seg___0_1" E="seg___1_2" W="seg___1_0" directions="N,E,W"
      available="true" capacity="1" length="75" freespeed="14"/>
    <segment id="seg___1_2" x="1" y="2" WN="seg___0_1" directions="WN"
      available="true" capacity="1" length="75" freespeed="14"/>
    <segment id="seg___1_4" x="1" y="4" S="seg___2_4" directions="S"
      available="true" capacity="1" length="75" freespeed="14"/>
    <segment id="seg___2_1" x="2" y="1" N="seg___1_1" directions="N"
      available="true" capacity="1" length="75" freespeed="6"/>
    <segment id="seg___2_2" x="2" y="2" W="seg___2_1" directions="W"
      available="true" capacity="1" length="75" freespeed="6"/>
    <segment id="seg___2_3" x="2" y="3" W="seg___2_2" directions="W"
      available="true" capacity="2" length="75" freespeed="6"/>
    <segment id="seg___2_4" x="2" y="4" W="seg___2_3" directions="W"
      available="true" capacity="1" length="75" freespeed="14"/>
  </segments>
</environment>
