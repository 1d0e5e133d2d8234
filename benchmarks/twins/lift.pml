/* The same states as benchmarks/models/lift. Takes FLOORS and PEOPLE. A passenger is a destination. */
#define TOP (FLOORS - 1)
#define PLACES 3
#define leaving (bound[here] > 0)
#define can_board (len(queue[here]) > 0 && len(riders) < PLACES)

chan queue[FLOORS] = [PEOPLE] of { byte };
chan riders = [PLACES] of { byte };
byte here;
bool down, open;
byte people, bound[FLOORS]; /* these follow from the channels */

active proctype building() {
  byte from, to;
  bool above, below;
  do
  :: atomic {
       people < PEOPLE;
       do :: from < TOP -> from++ :: break od;
       do :: to < TOP - 1 -> to++ :: break od;
       d_step { queue[from]!(to >= from -> to + 1 : to); people++; from = 0; to = 0 }
     }
  :: d_step {
       if
       :: open && leaving -> riders??eval(here); bound[here]--; people--
       :: open && !leaving && can_board -> queue[here]?to; riders!to; bound[to]++
       :: open && !leaving && !can_board -> open = false
       :: !open && (leaving || can_board) -> open = true
       :: else ->
          for (to : 0 .. TOP) {
            if
            :: len(queue[to]) > 0 || bound[to] > 0 -> above = above || to > here; below = below || to < here
            :: else
            fi
          }
          if
          :: !down && above -> here++
          :: down && below -> here--
          :: !down && !above && below -> down = true
          :: down && !below && above -> down = false
          :: else
          fi
       fi;
       to = 0; above = false; below = false
     }
  od
}

ltl neverOverloaded { [] (len(riders) <= PLACES) }
ltl reachesTop { [] (bound[TOP] > 0 -> <> (open && here == TOP)) }
