! Heat in a square plate whose top edge is hot, by Jacobi's iteration on a GPU.
!
!     heddle fc --gpu -O2 jacobi.f90 -o jacobi && ./jacobi
program jacobi
    use omp_lib
    implicit none
    integer, parameter :: n = 7
    real(8), allocatable :: now(:, :), next(:, :)
    real(8) :: change
    integer :: i, j
    logical :: on_host

    allocate (now(0:n + 1, 0:n + 1), next(n, n), source=0d0)
    now(:, 0) = 100
    change = 1
    !$omp target data map(tofrom: now) map(alloc: next)
    do while (change > 1d-2)
        change = 0
        !$omp target teams distribute parallel do collapse(2) reduction(max: change)
        do j = 1, n
            do i = 1, n
                next(i, j) = (now(i - 1, j) + now(i + 1, j) + now(i, j - 1) + now(i, j + 1))/4
                change = max(change, abs(next(i, j) - now(i, j)))
            end do
        end do
        !$omp target teams distribute parallel do
        do j = 1, n
            now(1:n, j) = next(:, j)
        end do
    end do
    !$omp end target data

    !$omp target map(from: on_host)
    on_host = omp_is_initial_device()
    !$omp end target
    print '(a, i0, 2a)', 'the middle is at ', nint(now(4, 4)), ' degrees, computed on the ', &
        trim(merge('host  ', 'device', on_host))
end program
