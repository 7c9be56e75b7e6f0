! Data stays present through contiguous dummies, and leaves the device with its host memory.
! flags: -acc -O0
! device-types: emulated nvidia
module lifetimes_work
  use openacc
  implicit none
  type :: holder
    real, pointer :: p(:, :) => null()
    real, allocatable :: v(:)
  end type holder
contains
  subroutine add(x, amount, also)
    real, contiguous, intent(inout) :: x(:, :)
    integer, intent(in) :: amount
    real, contiguous, intent(inout), optional :: also(:, :)

    !$acc kernels
    x = x + amount
    if (present(also)) also = also + amount
    !$acc end kernels
  end subroutine add

  real function total(x)
    real, contiguous, intent(in) :: x(:, :)

    !$acc kernels
    total = sum(x)
    !$acc end kernels
  end function total

  subroutine pass_on(x, also)
    real, intent(inout) :: x(0:, :)
    real, intent(inout), optional :: also(:, :)
    integer :: k

    do 10 k = 1, 2
10  if (k > 0) call add(amount=k, also=also, &
                        x=x); continue
  end subroutine pass_on

  ! Each call leaves its copies behind, at the addresses that the next one gets.
  real function leak(n, value)
    integer, intent(in) :: n
    real, intent(in) :: value
    real :: automatic(n)
    real, allocatable :: allocated(:)

    automatic = value
    allocated = automatic
    !$acc enter data copyin(automatic, allocated)
    !$acc kernels
    leak = automatic(1) + allocated(1)
    !$acc end kernels
    if (value > 1) return
  end function leak

  ! The kernel is slow, and scratch is copied back although nothing needs it.
  subroutine queue_with_scratch(a)
    real, intent(inout) :: a(4)
    real :: scratch(4)
    integer :: i, k

    !$acc parallel loop async present(a)
    do i = 1, 4
      scratch(i) = 0
      do k = 1, 1000000
        if (sin(real(k)) < 2) scratch(i) = scratch(i) + 1
      end do
      a(i) = scratch(i)
    end do
  end subroutine queue_with_scratch

  subroutine reuse_the_stack()
    real, volatile :: mine(400)

    mine = 7
    !$acc wait
    if (any(mine /= 7)) error stop 'a queued copy outlived its variable'
  end subroutine reuse_the_stack

  subroutine never_called()
    real :: fixed(3)   ! WARNING: no exit data here unmaps it
    !$acc enter data create(fixed)
  end subroutine never_called

  subroutine release(a)
    real, allocatable, intent(in) :: a(:)
    deallocate (a)   ! WARNING: intent(in)
  end subroutine release
end module lifetimes_work

program lifetimes
  use lifetimes_work
  implicit none
  type(holder) :: h, many(2)
  real :: a(2, 3), b(2, 3), s
  real, allocatable :: first(:), second(:)
  integer :: k

  allocate (h%p(2, 3))
  a = 0; b = 0; h%p = 0
  !$acc data copy(a, b, h%p)
  call pass_on(a)
  call pass_on(h%p, b)
  k = 2
  call add(a(1:k, 2:3), 10)
  s = total(h%p) + total(h%p(:, :k))
  !$acc end data
  if (sum(a) /= 58 .or. any(b /= 3) .or. any(h%p /= 3) .or. s /= 30) error stop 'contiguous dummies'
  call pass_on(b(2:, :), a(2:, :))
  if (any(b(1, :) /= 3) .or. any(b(2, :) /= 6)) error stop 'scattered argument'

  allocate (first(100), source=1.0)
  !$acc enter data copyin(first)
  deallocate (first)
  !$acc exit data delete(first)
  allocate (second(100), source=2.0)
  if (acc_is_present(second)) error stop 'deallocated while mapped'
  call release(second)
  do k = 1, 3
    if (leak(50, real(k)) /= 2*k) error stop 'locals left mapped'
  end do

  !$acc data create(a)
  call queue_with_scratch(a)
  call reuse_the_stack()
  !$acc end data

  ! Components that were never attached come back as they went.
  many(2)%v = [1, 2]
  many(2)%p => h%p
  !$acc serial copy(many) copyout(k)
  k = count([(allocated(many(k)%v), k = 1, 2)])
  !$acc end serial
  if (k /= 1 .or. sum(many(2)%v) /= 3 .or. .not. associated(many(2)%p, h%p)) error stop 'unattached components'
  print '(a)', 'ok'
end program lifetimes
