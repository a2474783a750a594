// Waiting threads, whose polls would take nearly all of the emulator's time.
#pragma once

// Until this is called nothing is timed, and polls are far fewer.
void polling_end_start_up(void);

// The running thread ends a poll, with a `pause` instruction or by yielding.
void polling_pause(void);

// The running thread has had to fetch a line.
void polling_missed(void);

// The running thread takes a line from this CPU.
void polling_disturb(int cpu);
