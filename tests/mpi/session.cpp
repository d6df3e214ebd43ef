// A communicator from a session, in a process that never calls MPI_Init.

#include <cstdio>
#include <upsweep/mpi.hpp>
#include <vector>

#if MPI_VERSION >= 4
int main() try {
  MPI_Session session = MPI_SESSION_NULL;
  MPI_Group group = MPI_GROUP_NULL;
  MPI_Comm comm = MPI_COMM_NULL;
  MPI_Session_init(MPI_INFO_NULL, MPI_ERRORS_RETURN, &session);
  MPI_Group_from_session_pset(session, "mpi://SELF", &group);
  MPI_Comm_create_from_group(group, "upsweep", MPI_INFO_NULL, MPI_ERRORS_RETURN, &comm);
  const bool is_right = upsweep::reduce(upsweep::distributed<>{comm}, std::vector{1, 2}) == 3;
  MPI_Comm_free(&comm);
  MPI_Group_free(&group);
  return MPI_Session_finalize(&session) == MPI_SUCCESS && is_right ? 0 : 1;
} catch (const std::exception& error) {
  std::puts(error.what());
  return 1;
}
#else
int main() {
  std::puts("skipped mpi.session: this MPI is older than version 4");
  return 77;
}
#endif
