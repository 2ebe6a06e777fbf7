! An excitation wave in a sheet of heart muscle: gated currents, then coupling.
program cardiac_program
    implicit none
    integer, parameter :: n = 384, steps = 200
    real(8), parameter :: dt = 0.05d0
    real(8), allocatable :: v(:, :), excited(:, :), gate(:, :), closing(:, :)
    integer :: j, i, step

    allocate (v(n, n), excited(n, n), gate(n, n), closing(n, n))
    do j = 1, n
        do i = 1, n
            v(i, j) = merge(0.8d0, 0.01d0, i < 30 .or. j < 20)
            gate(i, j) = 1
            closing(i, j) = 140 + 20*uniform()
        end do
    end do
    do step = 1, steps
        call react(v, closing, gate, excited)
        call couple(excited, v)
    end do
    call print_checksum(v, size(v))

contains

    pure real(8) function sigmoid(x, half, width) result(answer)
        real(8), intent(in) :: x, half, width
        answer = 1/(1 + exp((half - x)/width))
    end function

    subroutine react(v, closing, gate, excited)
        real(8), intent(in) :: v(n, n), closing(n, n)
        real(8), intent(inout) :: gate(n, n)
        real(8), intent(out) :: excited(n, n)
        real(8) :: steady, tau, inward
        integer :: j, i
        do j = 1, n ! kernel: react
            do i = 1, n
                steady = 1 - sigmoid(v(i, j), 0.13d0, 0.02d0)
                tau = closing(i, j) + (120 - closing(i, j))*steady
                gate(i, j) = steady + (gate(i, j) - steady)*exp(-dt/tau)
                inward = gate(i, j)*v(i, j)**2*(1 - v(i, j))/0.3d0
                excited(i, j) = v(i, j) + dt*(inward - v(i, j)/6)
            end do
        end do
    end subroutine

    subroutine couple(excited, v)
        real(8), intent(in) :: excited(n, n)
        real(8), intent(inout) :: v(n, n)
        integer :: j, i
        do j = 2, n - 1 ! kernel: couple
            do i = 2, n - 1
                v(i, j) = excited(i, j) + 0.2d0*(excited(i - 1, j) - 2*excited(i, j) &
                    + excited(i + 1, j)) + 0.05d0*(excited(i, j - 1) - 2*excited(i, j) &
                    + excited(i, j + 1))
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
