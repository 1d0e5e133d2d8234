/* The same states as benchmarks/models/tasks. Takes LOG_PERIOD. Tasks are numbered by priority. */
#define TASKS 6
#define LOGGER 5
#define due(t) (timer[t] == 0)

short timer[TASKS];
byte remaining[TASKS];
byte overran; /* a bit for each task */

inline release(t, interval, best, worst) {
  d_step { overran = overran | (remaining[t] > 0) << t; timer[t] = interval; remaining[t] = best };
  do :: remaining[t] < worst -> remaining[t]++ :: break od
}

inline periodic(t, period, best, worst) {
  if :: due(t) -> release(t, period, best, worst) :: else fi
}

active proctype processor() {
  byte i;
  bool busy;
  do
  :: atomic {
       if :: due(0) -> release(0, 12, 1, 2) :: true fi;
       periodic(1, 10, 1, 2);
       periodic(2, 25, 2, 4);
       periodic(3, 40, 2, 5);
       periodic(4, 60, 3, 6);
       periodic(LOGGER, LOG_PERIOD, 4, 8);
       d_step {
         for (i : 0 .. TASKS - 1) {
           if :: timer[i] > 0 -> timer[i]-- :: else fi;
           if :: !busy && remaining[i] > 0 -> remaining[i]--; busy = true :: else fi
         }
         i = 0; busy = false
       }
     }
  od
}

ltl meetsDeadlines { [] (overran == 0) }
ltl logsAreWritten { [] (remaining[LOGGER] > 0 -> <> (remaining[LOGGER] == 0)) }
