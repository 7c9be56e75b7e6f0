! Within host_data a variable has its own type and bounds at the device's address.
! device-types: emulated nvidia
module host_data_work
  use iso_c_binding
  use openacc
  implicit none
  type :: field_t
    integer, allocatable :: values_with_a_long_name(:), v(:)
  end type field_t
contains
  subroutine add(n, x, amount)
    integer, intent(in) :: n, amount
    integer, intent(inout) :: x(n)
    integer :: i
    !$acc parallel loop deviceptr(x)
    do i = 1, n
      x(i) = x(i) + amount
    end do
  end subroutine add

  subroutine add_index(x)
    integer, intent(inout) :: x(0:)
    integer :: i
    !$acc data deviceptr(x)
    !$acc parallel loop
    do i = 0, size(x) - 1
      x(i) = x(i) + i
    end do
    !$acc end data
  end subroutine add_index

  subroutine add_if_given(x, y)
    integer, intent(inout), optional :: x(:), y(2, *)
    !$acc host_data use_device(x, y)
    if (present(x)) call add_index(x)
    if (present(y)) call add(2, y(1, 2), 1000)
    !$acc end host_data
  end subroutine add_if_given
end module host_data_work

subroutine implicitly_typed(m)
  dimension m(2)
  !$acc host_data use_device(m)
  last = ubound(m, 1)
  !$acc end host_data
  if (last /= 2) error stop 'a variable first seen in host_data'
end subroutine implicitly_typed

subroutine common_block()
  use host_data_work
  integer :: first(2), second(3)
  common /pair/ first, second
  first = 1
  second = 2
  !$acc data copy(/pair/)
  !$acc host_data use_device(/pair/)
  call add(3, second, 5)
  !$acc end host_data
  if (any(second /= 2)) error stop 'a host address'
  !$acc end data
  if (any(first /= 1) .or. any(second /= 7)) error stop 'common block'
end subroutine common_block

program host_data
  use host_data_work
  implicit none
  integer :: a(-1:0, 3)
  integer, allocatable, target :: b(:)
  type(field_t) :: f
  type(c_ptr) :: on_host, on_device
  logical :: wanted

  a = 0
  allocate (b(5:7), f%values_with_a_long_name(2), f%v(2), source=0)
  on_host = c_loc(b)
  !$acc data copy(a, b, f%values_with_a_long_name, f%v)
  !$acc host_data use_device(a, b, f%values_with_a_long_name, f%v)
  if (lbound(a, 1) /= -1 .or. ubound(b, 1) /= 7 .or. .not. allocated(b)) error stop 'bounds'
  call add(2, a(0, 1), 1)
  call add(2, a(:, 3), 2)
  call add_index(b(6:))
  call add(size(f%v), f%v, 3); call add(1, f% &
    values_with_a_long_name(2), 4)
  !$acc wait
  call add_index(f%v &
    )
  on_device = c_loc(b)
  !$acc end host_data
  if (c_associated(on_host, on_device)) error stop 'c_loc'
  wanted = .false.
  !$acc host_data use_device(b) if(wanted)
  on_device = c_loc(b)
  !$acc end host_data
  if (.not. c_associated(on_host, on_device)) error stop 'if'
  call add_if_given()
  call add_if_given(b, a)
  call implicitly_typed(f%v)
  !$acc end data

  if (any(a /= reshape([0, 1, 1001, 1000, 2, 2], [2, 3]))) error stop 'elements and columns'
  if (any(b /= [0, 1, 3])) error stop 'section'
  if (any(f%v /= [3, 4]) .or. any(f%values_with_a_long_name /= [0, 4])) error stop 'components'
  call common_block()
  print '(a)', 'ok'
end program host_data
