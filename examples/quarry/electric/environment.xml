<?xml version="1.0" encoding="UTF-8"?>
<environment>
  <segments>
    <segment id="seg___0_2" x="0" y="2" E="seg___0_3" directions="E"
      available="true" capacity="1" length="60" freespeed="15"/>
    <segment id="seg___0_3" x="0" y="3" ES="seg___1_4" directions="ES"
      available="true" capacity="1" length="60" freespeed="15"/>
    <segment id="seg___1_0" x="1" y="0" E="seg___1_1" directions="E"
      available="true" capacity="3" length="60" freespeed="15"/>
    <segment id="seg___1_1" x="1" y="1" NE="seg___0_2" ES="seg___2_2" directions="NE,ES"
      available="true" capacity="1" length="60" freespeed="15"/>
    <segment id="seg___1_4" x="1" y="4" E="seg___1_5" directions="E"
      available="true" capacity="2" length="60" freespeed="15"/>
    <segment id="seg___1_5" x="1" y="5" S="seg___2_5" directions="S"
      available="true" capacity="1" length="60" freespeed="15"/>
    <segment id="seg___2_0" x="2" y="0" NE="seg___1_1" directions="NE"
      available="true" capacity="1" length="60" freespeed="15"/>
    <segment id="seg___2_1" x="2" y="1" N="seg___1_1" WN="seg___1_0" directions="N,WN"
      available="true" capacity="1" length="60" freespeed="15"/>
    <segment id="seg___2_2" x="2" y="2" E="seg___2_3" directions="E"
      available="true" capacity="1" length="60" freespeed="15"/>
    <segment id="seg___2_3" x="2" y="3" NE="seg___1_4" directions="NE"
      available="true" capacity="1" length="60" freespeed="15"/>
    <segment id="seg___2_5" x="2" y="5" SW="seg___3_4" directions="SW"
      available="true" capacity="1" length="60" freespeed="15"/>
    <segment id="seg___3_1" x="3" y="1" WN="seg___2_0" directions="WN"
      available="true" capacity="1" length="60" freespeed="15"/>
    <segment id="seg___3_2" x="3" y="2" W="seg___3_1" WN="seg___2_1" directions="W,WN"
      available="true" capacity="1" length="60" freespeed="15"/>
    <segment id="seg___3_3" x="3" y="3" W="seg___3_2" directions="W"
      available="true" capacity="1" length="60" freespeed="15"/>
    <segment id="seg___3_4" x="3" y="4" W="seg___3_3" directions="W"
      available="true" capacity="1" length="60" freespeed="15"/>
  </segments>
</environment>
