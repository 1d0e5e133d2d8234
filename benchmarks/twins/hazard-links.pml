/*
 * The twin of examples/vanet/hazard, in which each vehicle has an uplink of its own. It has the same states:
 *   spin -DVEHICLES=3 -o1 -o2 -o3 -a hazard-links.pml && cc -O2 -DNOREDUCE -DNOCLAIM -o pan pan.c && ./pan -m1000000
 * For a property, leave out -DNOCLAIM and run ./pan -a -N NAME -m1000000. BUG is a place in the enum Bug.
 */
#ifndef VEHICLES
#define VEHICLES 3
#endif
#ifndef CAPACITY
#define CAPACITY 2
#endif
#ifndef BUG
#define BUG 0
#endif
#define END_TIMER 2
#define REPEATS 2
#define towards(id) ((id) % 2 == 0)

mtype = { HELLO, WARNING, REPLY, HAZARD };

chan uplink[VEHICLES] = [CAPACITY] of { mtype };
chan downlink[VEHICLES] = [CAPACITY] of { mtype };

bool owes[VEHICLES], witness[VEHICLES], verified, collecting;
byte reports[VEHICLES], next_recipient, timer;
mtype outgoing;
byte awaited, likely, stored, duplicates, warned_count; /* these follow from the rest */

active [VEHICLES] proctype vehicle() {
  bool greeted, warned;
  byte sent;
#define has_report ((towards(_pid) || BUG == 1) && greeted && !warned && sent < REPEATS)
  do
  :: d_step { has_report -> assert(towards(_pid)); sent++ }
  :: d_step { has_report && nfull(uplink[_pid]) -> assert(towards(_pid)); sent++; uplink[_pid]!HAZARD }
  :: d_step { downlink[_pid]?[HELLO] && nfull(uplink[_pid]) -> downlink[_pid]?HELLO; uplink[_pid]!REPLY; greeted = true }
  :: d_step { downlink[_pid]?[WARNING] -> downlink[_pid]?WARNING; warned_count = warned_count + 1 - warned; warned = true }
  /* The RSU's receiving from this vehicle. */
  :: d_step {
       outgoing == 0 && uplink[_pid]?[REPLY] ->
       uplink[_pid]?REPLY;
       likely = likely + (!witness[_pid] && towards(_pid));
       witness[_pid] = towards(_pid);
       owes[_pid] = false;
       awaited--
     }
  :: d_step {
       outgoing == 0 && uplink[_pid]?[HAZARD] ->
       uplink[_pid]?HAZARD;
       outgoing = (!verified && !collecting && BUG == 4 -> WARNING : 0);
       collecting = collecting || !verified;
       if
       :: !verified && (reports[_pid] == 0 || BUG == 3) ->
          stored++; duplicates = duplicates + (reports[_pid] > 0); reports[_pid]++
       :: else
       fi;
       skip
     }
  od
}

active proctype rsu() {
  byte i; /* zero between steps */
  do
  :: d_step {
       outgoing != 0 && nfull(downlink[next_recipient]) ->
       downlink[next_recipient]!outgoing;
       next_recipient = (next_recipient + 1) % VEHICLES;
       outgoing = (next_recipient == 0 -> 0 : outgoing)
     }
  :: d_step {
       outgoing == 0 && awaited == 0 ->
       for (i : 0 .. VEHICLES - 1) { owes[i] = true };
       i = 0; awaited = VEHICLES; outgoing = HELLO
     }
  :: d_step { outgoing == 0 && collecting && timer < END_TIMER -> timer++ }
  :: d_step {
       outgoing == 0 && collecting && (timer == END_TIMER || BUG == 2 && stored == likely) ->
       assert(timer == END_TIMER);
       if
       :: 2 * stored >= likely -> verified = true; outgoing = WARNING
       :: else
       fi;
       for (i : 0 .. VEHICLES - 1) { reports[i] = 0 };
       i = 0; stored = 0; duplicates = 0; timer = 0; collecting = false
     }
  od
}

ltl warnsOnlyOnceVerified { (outgoing != WARNING) W verified }
ltl ignoresDuplicates { [] (duplicates == 0) }
ltl everyoneIsWarned { [] (verified -> <> (warned_count == VEHICLES)) }
/* The next two do not hold. */
ltl warningUntilVerified { [] ((outgoing == WARNING) U verified) }
ltl collectingEnds { [] (collecting -> <> !collecting) }
