! Each `expect` comment gives its loop's figures as arithmetic on n and r, the two arguments.
program main
  implicit none
  real(8), allocatable :: a(:, :), b(:, :)
  real(8) :: total = 0
  character(16) :: text
  integer :: n, r, step, i, j
  call get_command_argument(1, text)
  read (text, *) n
  call get_command_argument(2, text)
  read (text, *) r
  allocate (a(n, n), b(n, n), source=1d0)
  do step = 1, r ! expect calls=1 iterations=r
    !$omp parallel do
    do i = 1, n ! expect calls=r iterations=r*n min=n max=n flop=2*r*n parent=13
      a(i, 1) = a(i, 1) * 0.5d0 + b(i, 1)
    end do
    !$omp parallel do private(i) &
    !$omp schedule(dynamic)
    do j = 1, n ! expect calls=r iterations=r*n flop=2*r*n*n parent=13
      do i = 1, n ! expect calls=r*n iterations=r*n*n min=n max=n parent=20
        a(i, j) = a(i, j) * 0.5d0 + b(i, j)
      end do
    end do
    !$omp end parallel do
    !$omp parallel
    !$omp do reduction(+:total)
    do j = 1, n ! expect calls=r iterations=r*n flop=2*r*n*n parent=13
      do i = 1, n ! expect calls=r*n iterations=r*n*n parent=28
        total = total + a(i, j) * b(i, j)
      end do
    end do
    !$omp end do
    !$omp end parallel
  end do
  print '(es12.5)', total
end program
