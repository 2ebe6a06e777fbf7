program array_statements
    implicit none
    integer, parameter :: n = 400000
    real(8), allocatable :: t(:), q(:), excess(:)
    integer :: i, step

    t = [(260 + mod(i, 40), i=1, n)]
    q = t/1d4
    allocate (excess(n))
    do step = 1, 30
        excess = q - saturation(t) ! with an elemental function
        t(2:n - 1) = t(2:n - 1) + 0.1d0*(excess(1:n - 2) + & ! over two lines
                                         excess(3:n) - 2*excess(2:n - 1) + q(2:n - 1))
    end do
    print *, sum(t)
contains
    elemental real(8) function saturation(t)
        real(8), intent(in) :: t
        saturation = 4d-3*exp(17.27d0*(t - 273)/(t - 36))
    end function
end program
