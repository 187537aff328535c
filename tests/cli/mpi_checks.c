/* Preloaded into each rank, through MPI's profiling interface. It grants MPI_THREAD_SINGLE to the rank that
   SINGLE_THREAD_RANK names, and writes the rank's numbers of sends and receives to "messages-RANK". */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

static int rank;
static long send_count;
static long receive_count;

int MPI_Init_thread(int* count, char*** words, int required, int* provided) {
  const int result = PMPI_Init_thread(count, words, required, provided);
  const char* single_thread_rank = getenv("SINGLE_THREAD_RANK");
  PMPI_Comm_rank(MPI_COMM_WORLD, &rank);
  if (single_thread_rank && atoi(single_thread_rank) == rank) *provided = MPI_THREAD_SINGLE;
  return result;
}

int MPI_Isend(const void* buffer, int count, MPI_Datatype type, int target, int tag, MPI_Comm communicator,
              MPI_Request* request) {
  ++send_count;
  return PMPI_Isend(buffer, count, type, target, tag, communicator, request);
}

int MPI_Irecv(void* buffer, int count, MPI_Datatype type, int source, int tag, MPI_Comm communicator,
              MPI_Request* request) {
  ++receive_count;
  return PMPI_Irecv(buffer, count, type, source, tag, communicator, request);
}

int MPI_Finalize(void) {
  char name[32];
  snprintf(name, sizeof name, "messages-%d", rank);
  FILE* file = fopen(name, "w");
  fprintf(file, "%ld %ld\n", send_count, receive_count);
  fclose(file);
  return PMPI_Finalize();
}
