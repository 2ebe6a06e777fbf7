! Jacobi relaxation around an obstacle: a branch in the inner loop.
program relaxation
  implicit none
  integer, parameter :: n = 700
  real(8), allocatable :: old(:, :), new(:, :)
  logical, allocatable :: solid(:, :)
  integer :: step, i, j
  allocate (old(n, n), new(n, n), source=0d0)
  allocate (solid(n, n), source=.false.)
  solid(300:400, 200:500) = .true.
  old(1, :) = 1
  new(1, :) = 1
  do step = 1, 1200
    do j = 2, n - 1
      do i = 2, n - 1
        if (solid(i, j)) then
          new(i, j) = 0.5d0
        else
          new(i, j) = 0.25d0 * (old(i - 1, j) + old(i + 1, j) + old(i, j - 1) + old(i, j + 1)) + 1d-9
        end if
      end do
    end do
    old = new
  end do
  print *, sum(old)
end program
