! The Fortran bindings. gfortran builds this with both widths of default integer, and flang too.
program bindings
  use omp_lib
  use, intrinsic :: iso_c_binding
  implicit none

  call control_variables_are_read_back()
  call a_thread_knows_its_ancestors()
  call locks_exclude_and_nest()
  call strings_are_filled_with_spaces()
  call place_numbers_fill_default_integers()
  call an_allocator_takes_its_traits()
  call threadprivate_data_persists()
  call an_event_completes_its_task()

contains

  subroutine check(condition, what)
    logical, intent(in) :: condition
    character(*), intent(in) :: what
    if (condition) return
    print *, 'failed: ', what
    error stop 1
  end subroutine

  subroutine expect(actual, expected, what)
    integer(4), intent(in) :: actual
    integer, intent(in) :: expected
    character(*), intent(in) :: what
    call check(logical(actual == expected, kind(.true.)), what)
  end subroutine

  subroutine control_variables_are_read_back()
    integer(omp_sched_kind) :: schedule
    integer :: chunk
    call omp_set_num_threads(3)
    call expect(omp_get_max_threads(), 3, 'max threads')
    call omp_set_dynamic(.true.)
    if (.not. omp_get_dynamic()) error stop 'dynamic'
    call omp_set_dynamic(.false.)
    call omp_set_max_active_levels(huge(1))
    call check(int(omp_get_max_active_levels()) == omp_get_supported_active_levels(), 'levels')
    call omp_set_schedule(omp_sched_guided, 9)
    chunk = -1
    call omp_get_schedule(schedule, chunk)
    call check(schedule == omp_sched_guided .and. chunk == 9, 'schedule')
    call omp_set_num_teams(4)
    call expect(omp_get_max_teams(), 4, 'max teams')
    call expect(omp_pause_resource(omp_pause_soft, omp_get_initial_device()), 0, 'pause')
    call check(omp_get_wtime() > 0 .and. 1 > omp_get_wtick(), 'clock')
  end subroutine

  subroutine a_thread_knows_its_ancestors()
    integer :: outer
    !$omp parallel private(outer)
    outer = omp_get_thread_num()
    !$omp parallel num_threads(2)
    call expect(omp_get_level(), 2, 'level')
    call expect(omp_get_team_size(1), 3, 'team size')
    call expect(omp_get_ancestor_thread_num(1), outer, 'ancestor')
    call expect(omp_get_team_size(huge(1) - 1), -1, 'a level that does not exist')
    !$omp end parallel
    !$omp end parallel
  end subroutine

  subroutine locks_exclude_and_nest()
    integer(omp_lock_kind) :: locks(2)
    integer(omp_nest_lock_kind) :: nested(2)
    integer :: total, i
    locks = 77
    nested = 77
    total = 0
    call omp_init_lock(locks(1))
    call omp_init_nest_lock(nested(1))
    !$omp parallel do
    do i = 1, 300
      call omp_set_nest_lock(nested(1))
      call expect(omp_test_nest_lock(nested(1)), 2, 'nesting count')
      if (.not. omp_test_lock(locks(1))) error stop 'a free lock'
      total = total + 1
      call omp_unset_lock(locks(1))
      call omp_unset_nest_lock(nested(1))
      call omp_unset_nest_lock(nested(1))
    end do
    call omp_destroy_lock(locks(1))
    call omp_destroy_nest_lock(nested(1))
    call check(total == 300 .and. locks(2) == 77 .and. nested(2) == 77, 'locks')
  end subroutine

  subroutine strings_are_filled_with_spaces()
    character(12) :: text
    text = repeat('?', len(text))
    call omp_set_affinity_format('size %0.3N')
    call check(omp_get_affinity_format(text) == 10, 'format length')
    call check(text == 'size %0.3N', 'format')
    call check(omp_capture_affinity(text, '') == 8, 'captured length')
    call check(text == 'size 001', 'captured')
    call check(omp_capture_affinity(text(1:2), '%N%L%N') == 3, 'length of what is cut off')
    call check(text == '10ze 001', 'cut off')
#if __GNUC__ >= 15
    call expect(omp_get_device_from_uid(omp_get_uid_from_device(0) // '  '), -1, 'uid')
    call check(omp_get_interop_name(omp_interop_none, omp_ipr_vendor) == 'vendor', 'interop name')
#endif
  end subroutine

  ! The test sets OMP_PLACES=threads.
  subroutine place_numbers_fill_default_integers()
    integer, allocatable :: numbers(:)
    integer :: i, places
    places = omp_get_partition_num_places()
    allocate (numbers(places + 1), source=-1)
    call omp_get_partition_place_nums(numbers)
    call check(places > 0 .and. all(numbers == [(i, i=0, places - 1), -1]), 'partition')
    numbers = -1
    call expect(omp_get_place_num_procs(0), 1, 'size of a place')
    call omp_get_place_proc_ids(0, numbers)
    call check(numbers(1) >= 0 .and. numbers(2) == -1, 'CPUs of a place')
  end subroutine

  subroutine an_allocator_takes_its_traits()
    integer(omp_allocator_handle_kind) :: allocator
    type(omp_alloctrait) :: traits(1)
    type(c_ptr) :: block
    traits(1) = omp_alloctrait(omp_atk_alignment, 1024)
    allocator = omp_init_allocator(omp_default_mem_space, 1, traits)
    call omp_set_default_allocator(allocator)
    call check(omp_get_default_allocator() == allocator, 'default allocator')
    block = omp_alloc(8_c_size_t, omp_null_allocator)
    call check(mod(transfer(block, 1_c_intptr_t), 1024_c_intptr_t) == 0, 'alignment')
    call omp_free(block, allocator)
    call omp_set_default_allocator(omp_default_mem_alloc)
    call omp_destroy_allocator(allocator)
  end subroutine

  subroutine threadprivate_data_persists()
    integer, save :: mine = -1
    !$omp threadprivate(mine)
    !$omp parallel
    call check(mine == -1, 'initial value')
    mine = omp_get_thread_num()
    !$omp end parallel
    !$omp parallel
    call expect(omp_get_thread_num(), mine, 'persistent value')
    !$omp end parallel
  end subroutine

  subroutine an_event_completes_its_task()
    integer(omp_event_handle_kind) :: event
    integer :: ran
    ran = 0
    !$omp parallel num_threads(2)
    !$omp single
    !$omp task detach(event) shared(ran)
    ran = 1
    !$omp end task
    call omp_fulfill_event(event)
    !$omp end single
    !$omp end parallel
    call check(ran == 1, 'detached task')
  end subroutine
end program
