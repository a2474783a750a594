module sweeps
    use fields
    implicit none
contains
    ! Moves the values halfway to those wanted, and says how far they still are from them.
    real(8) function sweep(values, wanted) result(distance)
        real(8), intent(inout) :: values(:)
        real(8), pointer, intent(in) :: wanted(:)
        integer(8) :: i
        distance = 0
        !$omp target teams distribute parallel do reduction(+: distance) schedule(dynamic, 3)
        do i = size(values), 1, -1
            values(i) = relaxed(values(i), wanted(i))
            distance = distance + abs(values(i) - wanted(i))
        end do
    end function
end module
