! Which data moves when. The host's and the device's copies are made to differ, so that
! a missing or an extra transfer shows.
! device-types: emulated nvidia
module clauses_work
  use openacc
  implicit none
  type :: base_t
    integer :: tag = 7
    integer, allocatable :: items(:)
  end type base_t
  type, extends(base_t) :: grid_t
    integer :: fixed(4) = 0
    integer, pointer :: view(:) => null()
  end type grid_t
  integer :: calls = 0
contains
  subroutine check(holds, what)
    logical, intent(in) :: holds
    character(*), intent(in) :: what
    if (.not. holds) error stop what
  end subroutine check

  integer function counted(n)
    integer, intent(in) :: n
    calls = calls + 1
    counted = n
  end function counted

  subroutine sections()
    integer :: a(-3:8, 0:3), i, j
    a = 1
    !$acc data copy(a(:, 1:2))
    !$acc parallel loop collapse(2)
    do j = 1, 2
      do i = -3, 8
        a(i, j) = 10*i + j
      end do
    end do
    !$acc update self(a(-1:5:2, 2), a(8, 1))
    call check(all(a(-1:5:2, 2) == [-8, 12, 32, 52]) .and. a(8, 1) == 81 .and. count(a /= 1) == 5, 'strided update')
    a(:, 0) = 5
    !$acc end data
    call check(all(a(:, 1) == [(10*i + 1, i = -3, 8)]) .and. all(a(:, 0) == 5) .and. all(a(:, 3) == 1), 'section')
  end subroutine sections

  subroutine merged_clauses()
    integer :: a(5), i
    a = 3
    !$acc parallel loop copyout(a) copyin(a)
    do i = 1, 5
      a(i) = a(i)*i
    end do
    call check(all(a == [3, 6, 9, 12, 15]), 'copyout with copyin')
  end subroutine merged_clauses

  subroutine conditions(on)
    logical, intent(in) :: on
    integer :: a(4), t, work(2), total, i
    a = 1
    calls = 0
    !$acc data copyin(a(1:counted(4))) if(on)
    call check(acc_is_present(a) .eqv. on, 'data if')
    !$acc update device(a(1:counted(4))) async(counted(1)) if(on)
    !$acc wait(counted(1)) if(on)
    call check(calls == merge(4, 0, on), 'clauses evaluated under a false condition')
    t = 5
    work = 6
    total = 100
    !$acc parallel loop if(on) private(work) reduction(+:total)
    do i = 1, 4
      t = 2*i
      work = t
      a(i) = work(1) + work(2)
      total = total + t
    end do
    call check(t == 5 .and. all(work == 6) .and. total == 120, 'private copies')
    call check(all(a == merge([1, 1, 1, 1], [4, 8, 12, 16], on)), 'where the region ran')
    !$acc kernels self
    a = -1
    !$acc end kernels
    call check(all(a == -1), 'self')
    !$acc end data
  end subroutine conditions

  subroutine missing(n, a, b, p)
    integer, intent(in), optional :: n
    integer, intent(inout), optional :: a(*)
    integer, allocatable, intent(inout), optional :: b(:)
    type(grid_t), pointer, intent(in) :: p
    integer :: seen
    !$acc parallel copy(a(1:n), b(lbound(b, 1):), p%view(1:p%tag)) copyout(seen)
    seen = 0
    if (present(a)) then
      a(n) = 9
      seen = 1
    end if
    !$acc end parallel
    call check(seen == merge(1, 0, present(a)), 'present in a region')
  end subroutine missing

  subroutine components()
    type(grid_t) :: g(2)
    integer, target :: store(0:5)
    integer :: i, k
    allocate (g(2)%items(2:4), source=1)
    store = 2
    g(2)%view => store
    !$acc data copy(g(2)%items, g(2)%view) copyin(g)
    !$acc parallel loop default(present)
    do k = 2, 2
      do i = 2, 4
        g(k)%items(i) = g(k)%tag + g(k)%view(i)*i
      end do
    end do
    !$acc end data
    call check(all(g(2)%items == [11, 13, 15]), 'an inherited component, reached through its holder')
  end subroutine components

  subroutine common_block()
    integer :: first(2:3), second
    common /pair/ first, second
    first = [1, 2]
    second = 3
    !$acc data copy(/pair/)
    first = 0
    !$acc serial
    second = second + first(2) + first(3)
    !$acc end serial
    call check(second == 3, 'a scalar of a mapped common block')
    !$acc end data
    call check(all(first == [1, 2]) .and. second == 6, 'common block')
  end subroutine common_block

  subroutine early_return(a, how)
    integer, intent(inout) :: a(3)
    integer, intent(in) :: how
    integer :: b(3), k
    !$acc data copy(a)
    !$acc data create(b)
    !$acc kernels
    a = a + 1
    !$acc end kernels
    if (how == 1) return; if (how == 2) go to 10
    do 20 k = 3, 4
20  if (how == k) return
    go to 30
10  return
30  continue
    !$acc end data
    !$acc end data
  end subroutine early_return

  ! Its caller passes constants, which lie in memory that cannot be written.
  integer function read_only(a, n)
    integer, intent(in) :: a(3), n
    integer, parameter :: weights(3) = [1, 10, 100]
    integer :: i, s
    s = 0
    !$acc kernels copyin(weights)
    do i = 1, n
      s = s + weights(i)*a(i)
    end do
    !$acc end kernels
    read_only = s
  end function read_only

  subroutine gang_count(n)
    integer, intent(in) :: n
    integer :: gangs
    gangs = 0
    !$acc parallel num_gangs(2*n + 1) reduction(+:gangs)
    gangs = gangs + 1
    !$acc end parallel
    call check(gangs == 2*n + 1, 'num_gangs')
  end subroutine gang_count

  pure subroutine doubled(a)
    integer, intent(inout) :: a(:)
    !$acc kernels
    a = 2*a
    !$acc end kernels
  end subroutine doubled

  subroutine hidden_names()
    integer, allocatable :: a(:)
    integer :: int, allocated, gangway_push_variable
    int = 2; allocated = 3; gangway_push_variable = 4; allocate (a(3), source=0)
    !$acc kernels copy(a(int:allocated))
    a(int:allocated) = gangway_push_variable
    !$acc end kernels
    call check(all(a == [0, 4, 4]), 'names of ours that the user has taken')
  end subroutine hidden_names
end module clauses_work

program clauses
  use clauses_work
  implicit none
  integer, allocatable :: none(:)
  type(grid_t), pointer :: nowhere => null()
  integer :: a(3), b(3, 2), how

  call sections()
  call merged_clauses()
  call conditions(.true.)
  call conditions(.false.)
  a = 0
  call missing(p=nowhere)
  call missing(2, a, none, nowhere)
  call check(all(a == [0, 9, 0]), 'assumed size')
  call components()
  call common_block()
  a = 0
  do how = 1, 5
    call early_return(a, how)
    call check(all(a == how) .and. .not. acc_is_present(a), 'return inside data')
  end do
  call check(read_only([1, 2, 3], 3) == 321, 'constants')
  b = 1
  do concurrent (how = 1:2)
    call doubled(b(:, how))
    !$acc kernels
    b(1, how) = how
    !$acc end kernels
  end do
  call check(all(b == reshape([1, 2, 2, 2, 2, 2], [3, 2])), 'pure')
  call hidden_names()
  call gang_count(3)
  print '(a)', 'ok'
end program clauses
