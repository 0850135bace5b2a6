/* Looking into running jobs from outside, as `meshfold status` does. See docs/troubleshooting.md.
 */
#ifndef MESHFOLD_STATUS_H
#define MESHFOLD_STATUS_H

#include <meshfold/meshfold.h>

#include <stdio.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef enum mfl_report_form {
    MFL_REPORT_TABLE = 0,
    MFL_REPORT_TABLE_AND_CALLS = 1, /* with each rank's latest calls */
    MFL_REPORT_JSON = 2,
} mfl_report_form;

/* Prints what the ranks of this user's meshes on this machine are doing. It only reads, and needs
 * nothing of the ranks, which may be busy or stopped.
 *
 * process: only the meshes of this process and its descendants, such as a launcher's; 0 for all. */
MFL_API mfl_status mfl_report_jobs(int process, mfl_report_form form, FILE *file);

#ifdef __cplusplus
}
#endif

#endif
