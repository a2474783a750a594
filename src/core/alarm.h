// Waking a large team that has fallen asleep between regions.
//
// A launch wakes each member from its parent, but a thread takes about eight times as long to wake
// as its waker spends on that. So before the launch the primary thread wakes members in turn, and
// each that wakes takes further turns from the same counter. This only saves time: no
// wake-up is lost without it, and a member that is woken in vain falls asleep again.
#pragma once

#include "core/team.h"

// For the primary thread of a team with a tree, before it launches that. It does nothing if the
// team is awake, or if the members could not spin until their launch.
void alarm_raise(struct team *team);

// For a worker that has slept while it was waiting for a launch.
void alarm_pass_on(struct team *team);
