! An OpenMP loop whose callee fills and then reads a threadprivate work array is parallel.
module workspace
  implicit none
  integer, parameter :: width = 500
  real(8) :: work(width)
  !$omp threadprivate(work)
contains
  real(8) function score(i)
    integer, intent(in) :: i
    integer :: k
    do k = 1, width ! verdict=parallel
      work(k) = 1d0 / (k + mod(i, 19))
    end do
    score = 0
    do k = 1, width ! verdict=reduction
      score = score + work(k) * work(width + 1 - k)
    end do
  end function score
end module workspace

program openmp_threadprivate_scratch
  use workspace
  implicit none
  integer, parameter :: n = 50000
  real(8), save :: res(n)
  integer :: i
  !$omp parallel do
  do i = 1, n ! verdict=parallel
    res(i) = score(i)
  end do
  !$omp end parallel do
  print '(es14.6)', sum(res)
end program openmp_threadprivate_scratch
