// What a benchmark can ask of the model. It passes a request and a number to getppid, which takes
// no arguments on a real machine. The model answers 0, which is no benchmark's parent.
#pragma once

enum request {
    REQUEST_COMPUTE = 0x5ca1e, // The thread computes for this many nanoseconds.
    REQUEST_TRIAL,             // An untimed round of this many operations begins.
    REQUEST_START,             // The stopwatch starts.
    REQUEST_STOP,              // It stops, after this many operations.
};
