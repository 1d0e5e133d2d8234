#!/bin/sh
# Records logs of 60 s into a folder for each kind of attack. Usage: sh record.sh FOLDER [MODES [AMPLITUDES]]
set -eu
model=$(dirname "$0")
logs=${1:?give a folder for the logs} modes=${2:-0:2} amplitudes=${3:--0.6 -0.08 0.08 0.6}

set -- --watch 'Time: time()' --watch 'Attacked: isAttacked()'
for car in 0 1 2 3; do
    set -- "$@" --watch "Acceleration$car: cars[$car].acceleration" --watch "Speed$car: cars[$car].speed"
    [ $car = 0 ] || set -- "$@" --watch "Distance$car: distance($car)"
done

seed=0
for scenario in NONE:0 SENSOR:0 SENSOR:1 SENSOR:3 ACTUATOR:1 ACTUATOR:3; do
    attack=${scenario%:*} target=${scenario#*:}
    folder=$logs/$(echo "$attack-$target" | tr A-Z a-z | sed s/none-0/clean/)
    mkdir -p "$folder"
    for amplitude in $amplitudes; do
        seed=$((seed + 1))
        name=MODE={MODE},A=$amplitude
        [ "$attack" != NONE ] || name=MODE={MODE},seed=$seed
        verij simulate "$model" -D MODE="$modes" -D ATTACK="$attack" -D TARGET="$target" -D A=$amplitude \
            --steps 600 --seed $seed --log "$folder/$name.csv" --quiet "$@" > /dev/null
    done
    echo "wrote $folder"
done
