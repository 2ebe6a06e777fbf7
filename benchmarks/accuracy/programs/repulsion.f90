! The Coulomb energy of each Gaussian charge cloud, from screened integrals with the Boys function.
program repulsion_program
    implicit none
    integer, parameter :: n = 6000
    real(8), allocatable :: cloud(:, :), energy(:)
    integer :: i, j

    allocate (cloud(5, n), energy(n))
    do j = 1, n
        do i = 1, 5
            cloud(i, j) = 0.1d0 + 4*uniform()
        end do
    end do
    call integrate(n, cloud, energy)
    call print_checksum(energy, size(energy))

contains

    pure real(8) function boys(t)
        real(8), intent(in) :: t
        if (t > 20) then
            boys = 0.886226925452758d0/sqrt(t)
        else
            boys = 0.886226925452758d0*erf(sqrt(t))/sqrt(t)
        end if
    end function

    subroutine integrate(m, cloud, energy)
        integer, intent(in) :: m
        real(8), intent(in) :: cloud(5, m) ! The position, the exponent and the charge.
        real(8), intent(out) :: energy(m)
        real(8) :: total, reduced, squared
        integer :: p, q
        do p = 1, m ! kernel: integrate
            total = 0
            do q = 1, p - 1
                if (cloud(5, p)*cloud(5, q) < 1.5d0) cycle
                reduced = cloud(4, p)*cloud(4, q)/(cloud(4, p) + cloud(4, q))
                squared = sum((cloud(1:3, p) - cloud(1:3, q))**2)
                total = total + cloud(5, q)*sqrt(reduced)*boys(reduced*squared)
            end do
            energy(p) = cloud(5, p)*total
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
