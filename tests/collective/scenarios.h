/* The tables of scenarios, one to a file. */
#ifndef TESTS_COLLECTIVE_SCENARIOS_H
#define TESTS_COLLECTIVE_SCENARIOS_H

#include "support/scenario.h"

extern const scenario argument_scenarios[];
extern const scenario arithmetic_scenarios[];
extern const scenario blame_scenarios[];
extern const scenario hearsay_scenarios[];
extern const scenario conformance_scenarios[];
extern const scenario deadline_scenarios[];
extern const scenario huge_count_scenarios[];
extern const scenario joining_scenarios[];
extern const scenario liveness_scenarios[];
extern const scenario mismatch_scenarios[];
extern const scenario node_error_scenarios[];
extern const scenario node_traffic_scenarios[];
extern const scenario object_scenarios[];
extern const scenario order_scenarios[];
extern const scenario resource_scenarios[];
extern const scenario started_scenarios[];
extern const scenario started_error_scenarios[];
extern const scenario uneven_scenarios[];
extern const scenario uneven_error_scenarios[];

/* Only in a build with CUDA. */
extern const scenario context_scenarios[];
extern const scenario graph_scenarios[];
extern const scenario stream_scenarios[];

#endif
