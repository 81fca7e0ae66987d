/* Finds the hosts of an MPI job, and carries messages between their drivers. It has a communicator of its own, and
 * works only inside the program's MPI calls, so the program's own messages and its level of threading are untouched. */
#pragma once

/* Just after MPI has been initialised. Collective if every rank is known to be profiled; otherwise it sends nothing. */
void join_job(void);

/* Never waits. The lowest rank of each host does the work. */
void carry_messages(void);

/* Just before MPI is finalised. */
void leave_job(void);
