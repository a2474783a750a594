// An operation's copies between the host and its device.
#pragma once

#include "offload/operation.h"

// Plans a copy of the part of the storage that lies in the mapping, which the operation is
// visiting. The caller holds the device's lock until it has called transfers_note_attachments.
void transfer_plan(struct operation *operation, enum direction direction, struct mapping *mapping,
                   char *host, size_t size, const char *name);
void transfers_note_attachments(struct operation *operation);

// Gives the stream the copies that it has not had yet.
void transfers_start(struct operation *operation, enum direction direction);

// Once the stream has drained: hands the host what came back through staging, and forgets the plan.
void transfers_end(struct operation *operation);

// Gives the stream one copy, with its event, of which `event` has the name and the devices.
void transfer_copy(struct operation *operation, struct event event, struct gpu_place to,
                   struct gpu_place from, size_t size, size_t rows);
