/* The same states as benchmarks/models/filter. Takes N. */
#define IDLE 0
#define YIELDING 1
#define WAITING 2
#define INSIDE 3
#define mine level[_pid]

byte level[N], victim[N];
byte reached[N]; /* how many are at this level or above; follows from level */
byte inside;     /* follows from the phases */

inline climb() { mine++; reached[mine]++; phase = YIELDING }

active [N] proctype process() {
  byte phase = IDLE;
  do
  :: d_step { phase == IDLE -> climb() }
  :: d_step { phase == YIELDING -> victim[mine] = _pid; phase = WAITING }
  :: d_step {
       phase == WAITING && (victim[mine] != _pid || reached[mine] == 1) ->
       if
       :: mine < N - 1 -> climb()
       :: else -> phase = INSIDE; inside++
       fi
     }
  :: d_step {
       phase == INSIDE ->
       do
       :: mine > 0 -> reached[mine]--; mine--
       :: else -> break
       od;
       phase = IDLE; inside--
     }
  od
}

ltl exclusion { [] (inside <= 1) }
ltl progress { [] (level[0] > 0 -> <> (inside > 0)) }
