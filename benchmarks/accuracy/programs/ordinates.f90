! Neutron transport through a slab, by discrete ordinates and source iteration.
program ordinates_program
    implicit none
    integer, parameter :: cells = 400, angles = 32, groups = 48, sweeps = 80
    real(8), allocatable :: psi(:, :, :), phi(:, :), source(:, :)
    real(8), allocatable :: sigma(:, :), scatter(:, :), mu(:)
    integer :: a, g, i, h, pass

    allocate (psi(cells, angles, groups), phi(cells, groups), source(cells, groups))
    allocate (sigma(cells, groups), scatter(groups, groups), mu(angles))
    do a = 1, angles
        mu(a) = (2*a - 1d0)/angles - 1
    end do
    do g = 1, groups
        do i = 1, cells
            sigma(i, g) = 1 + 0.2d0*uniform()
        end do
        do h = 1, groups
            scatter(h, g) = 1.9d0*uniform()/groups
        end do
    end do
    phi = 0
    do pass = 1, sweeps
        call emit(scatter, phi, source)
        call sweep(mu, sigma, source, psi)
        call integrate(psi, phi)
    end do
    call print_checksum(phi, size(phi))

contains

    subroutine emit(scatter, phi, source)
        real(8), intent(in) :: scatter(groups, groups), phi(cells, groups)
        real(8), intent(out) :: source(cells, groups)
        real(8) :: total
        integer :: g, i, h
        do g = 1, groups ! kernel: emit
            do i = 1, cells
                total = 1
                do h = 1, groups
                    total = total + scatter(h, g)*phi(i, h)
                end do
                source(i, g) = total/2
            end do
        end do
    end subroutine

    subroutine sweep(mu, sigma, source, psi)
        real(8), intent(in) :: mu(angles), sigma(cells, groups), source(cells, groups)
        real(8), intent(out) :: psi(cells, angles, groups)
        real(8) :: edge, c, centre
        integer :: i
        integer :: g, a, k
        do g = 1, groups ! kernel: sweep
            do a = 1, angles
                edge = 0
                c = 40*abs(mu(a))
                do k = 1, cells
                    i = merge(k, cells + 1 - k, mu(a) > 0)
                    centre = (source(i, g) + c*edge)/(sigma(i, g) + c)
                    edge = 2*centre - edge
                    psi(i, a, g) = centre
                end do
            end do
        end do
    end subroutine

    subroutine integrate(psi, phi)
        real(8), intent(in) :: psi(cells, angles, groups)
        real(8), intent(out) :: phi(cells, groups)
        real(8) :: total
        integer :: g, i, a
        do g = 1, groups ! kernel: integrate
            do i = 1, cells
                total = 0
                do a = 1, angles
                    total = total + psi(i, a, g)
                end do
                phi(i, g) = 2*total/angles
            end do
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
