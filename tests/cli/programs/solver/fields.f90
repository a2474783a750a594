module fields
    implicit none
    type field
        integer :: n
        real(8), allocatable :: values(:)
    end type
    real(8) :: weight = 0.5d0
    !$omp declare target(weight)
    interface
        real(c_double) function halved(x) bind(c)
            use iso_c_binding
            !$omp declare target
            real(c_double), value :: x
        end function
    end interface
contains
    real(8) function relaxed(old, wanted)
        !$omp declare target
        real(8), intent(in) :: old, wanted
        relaxed = weight*old + halved(wanted)
    end function
end module
