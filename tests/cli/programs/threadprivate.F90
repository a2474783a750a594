! A module with a threadprivate array, for a shared library, and a program that uses it.
#ifdef LIBRARY
module work
  real :: scratch(1000) = 0
  !$omp threadprivate(scratch)
end module
#else
program use_work
  use work
  integer :: total = 0
  !$omp parallel num_threads(2) reduction(+:total)
  scratch = scratch + 1
  total = total + int(sum(scratch))
  !$omp end parallel
  print '(i0)', total
end program
#endif
