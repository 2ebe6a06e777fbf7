! The plasmon-pole self-energy of each band and plane wave: complex quotients under a cut-off.
program self_energy_program
    implicit none
    integer, parameter :: waves = 600, poles = 900, bands = 120
    complex(8), allocatable :: pole(:, :), overlap(:, :)
    real(8), allocatable :: energy(:), shift(:, :)
    integer :: i, j

    allocate (pole(poles, waves), overlap(poles, bands), energy(bands), shift(waves, bands))
    do j = 1, waves
        do i = 1, poles
            pole(i, j) = cmplx(2*uniform(), 0.1d0, 8)
        end do
    end do
    do j = 1, bands
        do i = 1, poles
            overlap(i, j) = cmplx(0.5d0, uniform(), 8)
        end do
    end do
    do i = 1, bands
        energy(i) = 3*uniform()
    end do
    call screen(waves, poles, bands, pole, overlap, energy, shift)
    call print_checksum(shift, size(shift))

contains

    subroutine screen(nw, np, nb, pole, overlap, energy, shift)
        integer, intent(in) :: nw, np, nb
        complex(8), intent(in) :: pole(np, nw), overlap(np, nb)
        real(8), intent(in) :: energy(nb)
        real(8), intent(out) :: shift(nw, nb)
        complex(8) :: total, gap
        real(8) :: squared
        integer :: b, g, p
        do b = 1, nb ! kernel: screen
            do g = 1, nw
                total = 0
                do p = 1, np
                    gap = energy(b) - pole(p, g)
                    squared = real(gap)**2 + aimag(gap)**2
                    if (squared > 0.04d0) then
                        total = total + pole(p, g)*conjg(gap)*overlap(p, b)*(1/squared)
                    end if
                end do
                shift(g, b) = real(total) + aimag(total)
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
