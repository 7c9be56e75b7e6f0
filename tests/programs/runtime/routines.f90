! devices: 2
! The acc_* routines, with integers of either kind.
program routines
  use openacc
  use iso_c_binding
  implicit none
  integer, target :: a(10), b(10), i
  type(c_ptr) :: memory, other
  character(40) :: text

  if (acc_get_num_devices(acc_device_not_host) /= 2 .or. acc_get_num_devices(acc_device_radeon) /= 0) error stop 'count'
  call acc_set_device_num(3_8, acc_device_nvidia)
  if (acc_get_device_num(acc_device_nvidia) /= 1) error stop 'numbers wrap around'
  call acc_get_property_string(0, acc_device_current, acc_property_name, text)
  if (text == '' .or. acc_get_property(0, acc_device_nvidia, acc_property_free_memory) <= 0) error stop 'property'
  call acc_get_property_string(-77, 12345, -9, text)
  if (text /= '' .or. acc_get_property(0, acc_device_nvidia, 99) /= 0) error stop 'junk property'

  a = [(i, i = 1, 10)]
  call acc_copyin(a(3), 16_8)
  if (.not. acc_is_present(a(3:6)) .or. acc_is_present(a)) error stop 'present'
  call acc_create(a(4:5))
  a = 0
  call acc_copyout(a(3:6))
  if (any(a /= 0)) error stop 'copied out with a reference left'
  if (.not. c_associated(acc_hostptr(acc_deviceptr(a(4))), c_loc(a(4)))) error stop 'addresses'
  call acc_update_self_async(a(3), 4, 7_acc_handle_kind)
  call acc_copyout_finalize_async(a(5:6), 7)
  if (acc_wait_any(2, [acc_async_sync, 7]) /= 2 .or. .not. acc_async_test_all()) error stop 'wait_any'
  if (any(a /= [0, 0, 3, 0, 5, 6, 0, 0, 0, 0]) .or. acc_is_present(a(3))) error stop 'copyout'

  memory = acc_malloc(40)
  other = acc_malloc(40_c_size_t)
  a = [(i, i = 1, 10)]
  call acc_memcpy_to_device_async(other, a, 40, 1)
  call acc_memcpy_device(memory, other, 40)
  call acc_map_data(b, memory, 40)
  !$acc parallel loop copy(b)
  do i = 1, 10
    b(i) = -b(i)
  end do
  call acc_unmap_data(b)
  call acc_memcpy_from_device(a, memory, 40)
  if (any(a /= [(-i, i = 1, 10)])) error stop 'device memory'
  call acc_free(memory)
  call acc_free(other)
  if (c_associated(acc_malloc(2_8**50))) error stop 'too much'

  call acc_copyin(a)
  call acc_copyin(b)
  if (.not. acc_is_present(b)) error stop 'a second call of one routine'
  call attachment()
  call acc_shutdown(acc_device_nvidia)
  if (acc_is_present(a)) error stop 'shutdown'
  print '(a)', 'ok'
contains
  subroutine attachment()
    type :: list_t
      integer, pointer :: items(:)
    end type list_t
    type(list_t) :: lists(2)
    integer(8) :: before, address

    lists(1)%items => a
    lists(2)%items => b
    call acc_copyin(lists)
    before = first_word(lists(2))
    do 10 i = 1, 2
10  if (i > 0) call acc_attach(lists(i)%items)
    call acc_attach_async(async_arg=1, ptr_addr=lists(2)%items)
    !$acc parallel loop present(lists) wait(1)
    do i = 1, 2
      lists(i)%items(1) = 100*i
    end do
    call acc_detach(lists(2)%items)
    address = first_word(lists(2))
    if (address /= transfer(acc_deviceptr(b), address)) error stop 'detached with a count left'
    call acc_attach(lists(2)%items)
    call acc_detach_finalize(lists(2)%items)
    if (first_word(lists(2)) /= before) error stop 'not detached'
    !$acc update self(a, b)
    if (a(1) /= 100 .or. b(1) /= 200) error stop 'attach'
  end subroutine attachment

  integer(8) function first_word(on_device)
    class(*), intent(in) :: on_device
    call acc_memcpy_from_device(first_word, acc_deviceptr(on_device), 8)
  end function first_word
end program routines
