! The routines of part.h in Fortran.
module fortran_part
  use, intrinsic :: iso_c_binding
  use omp_lib
  implicit none

  abstract interface
    subroutine region_body(argument) bind(c)
      import :: c_ptr
      type(c_ptr), value :: argument
    end subroutine
  end interface

contains

  subroutine fortran_open_region(threads, body, argument) bind(c)
    integer(c_int), value :: threads
    procedure(region_body) :: body
    type(c_ptr), value :: argument
    !$omp parallel num_threads(threads)
    call body(argument)
    !$omp end parallel
  end subroutine

  integer(c_int) function fortran_thread_number() bind(c)
    fortran_thread_number = omp_get_thread_num()
  end function

  subroutine fortran_barrier() bind(c)
    !$omp barrier
  end subroutine

  subroutine fortran_add_up_to(count, total) bind(c)
    integer(c_int), value :: count
    integer(c_int) :: total, i
    !$omp do schedule(dynamic, 2) reduction(+ : total)
    do i = 1, count
      total = total + i
    end do
  end subroutine

  subroutine fortran_count_once(count) bind(c)
    integer(c_int) :: count
    !$omp single
    count = count + 1
    !$omp end single
  end subroutine

  subroutine fortran_count_in_critical(count) bind(c)
    integer(c_int) :: count
    !$omp critical
    count = count + 1
    !$omp end critical
  end subroutine

  subroutine fortran_append_digit_in_task(number, digit) bind(c)
    integer(c_int) :: number
    integer(c_int), value :: digit
    !$omp task depend(inout : number) shared(number) firstprivate(digit)
    number = number * 10 + digit
    !$omp end task
  end subroutine

  subroutine fortran_taskwait() bind(c)
    !$omp taskwait
  end subroutine

end module
