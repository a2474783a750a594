! The constructs as a Fortran program uses them, at 1, 2, 3 and 8 threads.
program constructs
  use omp_lib
  implicit none
  integer, parameter :: team_sizes(4) = [1, 2, 3, 8]
  integer :: size_index, threads

  do size_index = 1, size(team_sizes)
    threads = team_sizes(size_index)
    call omp_set_num_threads(threads)
    call loops_reduce_and_keep_order()
    call static_loops_may_be_empty_or_short()
    call workshare_assigns_arrays()
    call private_data_is_copied_in_and_broadcast()
    call locks_exclude()
    call tasks_follow_their_dependences()
  end do

contains

  subroutine check(condition, name)
    logical, intent(in) :: condition
    character(*), intent(in) :: name
    if (condition) return
    print '(3a, i0, a)', 'FAILED ', name, ' with ', threads, ' threads'
    error stop 1
  end subroutine

  subroutine loops_reduce_and_keep_order()
    integer(8) :: i, total
    integer :: j, next
    total = 0
    next = 40
    !$omp parallel
    !$omp do schedule(guided) reduction(+ : total)
    do i = 2_8**40 + 1, 2_8**40 + 100
      total = total + (i - 2_8**40)
    end do
    !$omp do schedule(dynamic, 3) ordered
    do j = 40, 1, -1
      !$omp ordered
      if (j == next) next = next - 1
      !$omp end ordered
    end do
    !$omp end parallel
    call check(total == 5050 .and. next == 0, 'loops_reduce_and_keep_order')
  end subroutine

  subroutine static_loops_may_be_empty_or_short()
    integer :: i, length, hits(12)
    do length = 0, size(hits)
      hits = 0
      !$omp parallel
      !$omp do
      do i = 1, length
        hits(i) = hits(i) + 1
      end do
      !$omp do schedule(static, 5)
      do i = 1, length
        hits(i) = hits(i) + 1
      end do
      !$omp end parallel
      call check(all(hits(:length) == 2) .and. all(hits(length + 1:) == 0), &
                 'static_loops_may_be_empty_or_short')
    end do
  end subroutine

  subroutine workshare_assigns_arrays()
    integer :: a(200), b(200), total
    !$omp parallel workshare
    a = 2
    b = a * 3
    total = sum(b)
    !$omp end parallel workshare
    call check(total == 1200, 'workshare_assigns_arrays')
  end subroutine

  subroutine private_data_is_copied_in_and_broadcast()
    integer :: total, shared_out
    integer, save :: own_value
    !$omp threadprivate(own_value)
    own_value = 5
    total = 0
    !$omp parallel copyin(own_value) private(shared_out) reduction(+ : total)
    !$omp single
    shared_out = omp_get_num_threads()
    !$omp end single copyprivate(shared_out)
    total = total + own_value + shared_out
    own_value = -1
    !$omp end parallel
    call check(total == threads * (5 + threads), 'private_data_is_copied_in_and_broadcast')
  end subroutine

  subroutine locks_exclude()
    integer(omp_lock_kind) :: simple
    integer(omp_nest_lock_kind) :: nestable
    integer :: i, count, depths
    count = 0
    depths = 0
    call omp_init_lock(simple)
    call omp_init_nest_lock(nestable)
    !$omp parallel do
    do i = 1, 300
      call omp_set_lock(simple)
      count = count + 1
      call omp_unset_lock(simple)
      call omp_set_nest_lock(nestable)
      depths = depths + omp_test_nest_lock(nestable)
      call omp_unset_nest_lock(nestable)
      call omp_unset_nest_lock(nestable)
    end do
    call omp_destroy_lock(simple)
    call omp_destroy_nest_lock(nestable)
    call check(count == 300 .and. depths == 600, 'locks_exclude')
  end subroutine

  subroutine tasks_follow_their_dependences()
    integer :: i, number, squares(50)
    number = 0
    !$omp parallel
    !$omp single
    do i = 1, 9
      !$omp task depend(inout : number) firstprivate(i)
      number = number * 10 + i
      !$omp end task
    end do
    !$omp taskloop grainsize(4)
    do i = 1, 50
      squares(i) = i * i
    end do
    !$omp end single
    !$omp end parallel
    call check(number == 123456789 .and. sum(squares) == 42925, 'tasks_follow_their_dependences')
  end subroutine

end program
