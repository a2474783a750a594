program solver
    use sweeps
    use omp_lib
    implicit none
    type(field) :: state
    real(8), pointer :: wanted(:)
    real(8) :: bins(3), row(6), total
    integer :: i, j, last

    allocate (state%values(200), source=0d0)
    allocate (wanted(200), source=8d0)
    do i = 1, 3
        total = sweep(state%values, wanted)
    end do
    if (total /= 200) error stop 'the sweeps'
    if (sweep(state%values(11:20), wanted) /= 5 .or. state%values(21) /= 7) error stop 'a section'

    bins = 0
    !$omp target teams distribute parallel do collapse(2) num_teams(3) reduction(+: bins) map(state%values)
    do j = 1, 3
        do i = 101, 200
            bins(j) = bins(j) + j*state%values(i)
        end do
    end do
    if (any(bins /= [700, 1400, 2100])) error stop 'an array reduction'
    !$omp target parallel do simd reduction(+: bins)
    do i = 1, 300
        bins(mod(i, 3) + 1) = bins(mod(i, 3) + 1) + 1
    end do
    if (any(bins /= [800, 1500, 2200])) error stop 'an array reduction with simd'

    ! The sequential code runs once in each team.
    row = 0
    !$omp target teams distribute num_teams(2) private(total)
    do j = 1, 6
        row(j) = row(j) + 1
        total = 0
        !$omp parallel do reduction(+: total)
        do i = 1, 50
            total = total + j
        end do
        row(j) = row(j) + total
    end do
    if (any(row /= [(1 + 50*j, j=1, 6)])) error stop 'a loop of teams'

    ! The second loop reads what other threads wrote in the first.
    !$omp target parallel num_threads(64)
    !$omp do
    do i = 1, 64
        wanted(i) = i
    end do
    !$omp do
    do i = 1, 64
        wanted(100 + i) = wanted(65 - i)
    end do
    !$omp end target parallel
    if (any(wanted(101:164) /= wanted(64:1:-1))) error stop 'the barrier after a loop'

    !$omp target parallel do lastprivate(last) map(from: last)
    do i = 1, 77
        last = i
    end do
    if (last /= 77) error stop 'lastprivate'

    !$omp target
    row(2:6) = row(1:5)
    print *, omp_is_initial_device(), 'a', 'b', -7, row(1:3), 1.5e-20, (1.0, 0.25), sqrt(row(1) - 2)
    !$omp end target
    if (command_argument_count() > 0) then
        open (10, file='log.txt')
        write (10, '(a)') 'before the stop'
        !$omp target
        stop 3
        !$omp end target
    end if
end program
