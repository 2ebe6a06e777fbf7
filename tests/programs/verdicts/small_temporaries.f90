! Each iteration fills small arrays for itself, in ways that hide the first store.
module columns
    implicit none
contains
    subroutine cool(levels, depth, field)
        integer, intent(in) :: levels, depth(:, :)
        real, intent(inout) :: field(:, :, :)
        real :: column(levels)
        integer :: i, j, k, last
        do j = 1, size(field, 2) ! verdict=parallel
            do i = 1, size(field, 1)
                last = depth(i, j)
                if (last < 2) cycle
                column(:last) = field(i, j, :last)
                column(1) = column(1) - 0.5
                do k = 2, last
                    column(k) = 0.5*(column(k) + column(k - 1))
                end do
                field(i, j, :last) = column(:last)
            end do
        end do
    end subroutine
end module

program small_temporaries
    use columns
    implicit none
    real(8), allocatable :: tensor(:, :, :), spin(:, :, :)
    real(8) :: r(3, 3), half(3, 3)
    real, allocatable :: field(:, :, :)
    integer, allocatable :: depth(:, :)
    integer :: g, n

    n = 40000 + command_argument_count()
    allocate (tensor(3, 3, n), spin(3, 3, n), field(200, n/200, 20), depth(200, n/200))
    tensor = reshape([(1d0*g, g=1, 9*n)], shape(tensor))
    spin = reshape([(1d0/g, g=1, 9*n)], shape(spin))
    depth = reshape([(mod(g, 21), g=1, size(depth))], shape(depth))
    field = 1
    do g = 1, n ! verdict=parallel
        r = spin(:, :, g)
        half = matmul(r, tensor(:, :, g))
        tensor(:, :, g) = matmul(half, transpose(r))
    end do
    call cool(20 + command_argument_count(), depth, field)
    print *, sum(tensor), sum(field)
end program
