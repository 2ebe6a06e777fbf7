! The potential step of a split-operator method: turns the phase of a complex wave function.
program condensate_program
    implicit none
    integer, parameter :: n = 1000000, steps = 28
    complex(8), allocatable :: psi(:)
    real(4), allocatable :: trap(:)
    real(8), allocatable :: parts(:)
    integer :: i, step

    allocate (psi(n), trap(n), parts(n))
    do i = 1, n
        psi(i) = cmplx(uniform(), 0.5d0, 8)
    end do
    do i = 1, n
        trap(i) = 10*uniform()
    end do
    do step = 1, steps
        call turn_phase(n, 0.05d0, trap, psi)
    end do
    parts = real(psi)
    call print_checksum(parts, size(parts))

contains

    subroutine turn_phase(m, dt, trap, psi)
        integer, intent(in) :: m
        real(8), intent(in) :: dt
        real(4), intent(in) :: trap(m)
        complex(8), intent(inout) :: psi(m)
        real(8) :: angle
        integer :: i
        do i = 1, m ! kernel: turn_phase
            angle = -dt*(trap(i) + real(psi(i))**2 + aimag(psi(i))**2)
            psi(i) = psi(i)*cmplx(cos(angle), sin(angle), 8)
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
