! Updates the stress at each material point, and returns it to the yield surface if it lies outside.
program plasticity_program
    implicit none
    integer, parameter :: n = 600000, steps = 40
    real(8), allocatable :: strain(:, :), stress(:, :), strength(:)
    integer :: i, j, step

    allocate (strain(n, 6), stress(n, 6), strength(n))
    do j = 1, 6
        do i = 1, n
            strain(i, j) = uniform() - 0.5d0
            stress(i, j) = 0
        end do
    end do
    do i = 1, n
        strength(i) = 1 + 3*uniform()
    end do
    do step = 1, steps
        call load(n, strain, stress, strength)
    end do
    call print_checksum(stress, size(stress))

contains

    subroutine load(m, strain, stress, strength)
        integer, intent(in) :: m
        real(8), intent(in) :: strain(m, 6)
        real(8), intent(inout) :: stress(m, 6), strength(m)
        real(8) :: trial(6), mises
        integer :: p
        do p = 1, m ! kernel: load
            trial = stress(p, :) + 0.1d0*strain(p, :)
            trial(1:3) = trial(1:3) - (trial(1) + trial(2) + trial(3))/3
            mises = sqrt(1.5d0*sum(trial(1:3)**2) + 3*sum(trial(4:6)**2))
            if (mises > strength(p)) then
                strength(p) = strength(p) + 0.1d0*(mises - strength(p))
                trial = trial*(strength(p)/mises)
            end if
            stress(p, :) = trial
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
