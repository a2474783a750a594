#include "core/alarm.h"

#include "core/icv.h"

NOINLINE void alarm_raise(struct team *team) {
    const struct waiter *own = load_relaxed(&team_member(team, 0)->seat.waiter);
    const struct waiter *last = load_relaxed(&team_member(team, team->size - 1)->seat.waiter);
    bool helps = load_relaxed(&last->state) != AWAKE && team->size <= default_team_size() &&
                 waiter_may_spin(own);
    if (!helps && !chaos_below(2)) return; // Tests on few CPUs would never get further.
    store_release(&team->unwoken, (int)team->size - 1);
    alarm_pass_on(team);
}

NOINLINE void alarm_pass_on(struct team *team) {
    for (int number;
         load_relaxed(&team->unwoken) > 0 && (number = sub_acq_rel(&team->unwoken, 1)) > 0;) {
        chaos_point();
        seat_wake(&team_member(team, number)->seat);
    }
}
