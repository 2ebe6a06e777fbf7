! Converts Earth-centred coordinates to latitude, longitude and height, after a shift.
program geodetic_program
    implicit none
    integer, parameter :: n = 1500000, datums = 2
    real(8), parameter :: a = 6378137d0, b = 6356752.3142d0, e2 = 1 - b*b/(a*a)
    real(8), allocatable :: x(:), y(:), z(:), place(:, :)
    real(8) :: phi, east, radius
    integer :: i, datum

    allocate (x(n), y(n), z(n), place(n, 3))
    do i = 1, n
        phi = 0.7d0 + 0.2d0*uniform()
        east = 0.3d0*uniform()
        radius = 6368d3 + 3000*uniform()
        x(i) = radius*cos(phi)*cos(east)
        y(i) = radius*cos(phi)*sin(east)
        z(i) = radius*sin(phi)
    end do
    do datum = 1, datums
        call convert(10d0*datum, x, y, z, place)
    end do
    call print_checksum(place, size(place))

contains

    subroutine convert(shift, x, y, z, place)
        real(8), intent(in) :: shift, x(n), y(n), z(n)
        real(8), intent(out) :: place(n, 3)
        real(8) :: p, theta, s, c, phi
        integer :: i
        do i = 1, n ! kernel: convert
            p = sqrt(x(i)**2 + y(i)**2)
            theta = atan2((z(i) + shift)*a, p*b)
            s = sin(theta)
            c = cos(theta)
            phi = atan2(z(i) + shift + e2/(1 - e2)*b*s*s*s, p - e2*a*c*c*c)
            place(i, 1) = phi
            place(i, 2) = atan2(y(i), x(i))
            place(i, 3) = (p/cos(phi) - a/sqrt(1 - e2*sin(phi)**2))/1000
        end do
    end subroutine

    real(8) function uniform()
        integer(8), save :: state = 1
        state = iand(state*1664525_8 + 1013904223_8, 4294967295_8)
        uniform = state/4294967296d0
    end function

    subroutine print_checksum(values, length)
        integer, intent(in) :: length
        real(8), intent(in) :: values(length)
        real(8) :: checksum
        integer :: i
        checksum = 0
        do i = 1, length
            checksum = checksum + (mod(i - 1, 7) + 1)*real(values(i), 8)**2
        end do
        print '(a, es20.12)', 'checksum', checksum
    end subroutine
end program
