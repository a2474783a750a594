program sum
  use omp_lib
  implicit none
  integer :: total
  total = 0
  !$omp parallel num_threads(3) reduction(+:total)
  total = total + omp_get_thread_num()
  !$omp end parallel
  print '(i0)', total
end program
