subroutine saxpy(n, a, x, y)
    integer, value :: n
    real, value :: a
    real :: x(n), y(n)
    !$omp target teams distribute parallel do map(to: x) map(tofrom: y)
    do i = 1, n
        y(i) = y(i) + a*x(i)
    end do
end subroutine
