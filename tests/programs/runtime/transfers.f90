! device-types: emulated nvidia
! Sections of every size and stride move their own elements and no others, queued or not.
program transfers
  use openacc
  implicit none
  integer, allocatable :: a(:,:,:), want(:,:,:)
  integer :: queue

  allocate (a(-1:300, 0:200, 70), want(-1:300, 0:200, 70))
  !$acc data create(a)
  do queue = acc_async_sync, 1, 3
    call try(-1, 300, 1, 0, 200, 1, 1, 70, 1)
    call try(0, 299, 1, 1, 199, 1, 2, 69, 1)
    call try(5, 5, 1, 0, 200, 1, 1, 70, 1)
    call try(7, 7, 1, 3, 190, 1, 1, 70, 3)
    call try(-1, 300, 1, 9, 9, 1, 1, 70, 1)
    call try(290, 3, -7, 2, 200, 4, 70, 1, -2)
    call try(1, 4, 1, 1, 1, 1, 1, 1, 1)
    call try(4, 1, 1, 0, 200, 1, 1, 70, 1)
  end do
  !$acc end data
  print '(a)', 'ok'
contains
  subroutine try(i1, i2, i3, j1, j2, j3, k1, k2, k3)
    integer, intent(in) :: i1, i2, i3, j1, j2, j3, k1, k2, k3
    integer :: i, j, k

    !$acc parallel loop collapse(3) async(queue)
    do k = 1, 70
      do j = 0, 200
        do i = -1, 300
          a(i,j,k) = -1
        end do
      end do
    end do
    do concurrent (i = -1:300, j = 0:200, k = 1:70)
      a(i,j,k) = i + 400*j + 100000*k
    end do
    want = -1
    want(i1:i2:i3, j1:j2:j3, k1:k2:k3) = a(i1:i2:i3, j1:j2:j3, k1:k2:k3)
    !$acc update device(a(i1:i2:i3, j1:j2:j3, k1:k2:k3)) async(queue)
    a = -1
    !$acc update self(a) async(queue)
    !$acc wait
    if (any(a /= want)) error stop 'update device'

    a = -1
    !$acc kernels async(queue)
    a = a + 1
    !$acc end kernels
    !$acc update self(a(i1:i2:i3, j1:j2:j3, k1:k2:k3)) async(queue)
    !$acc wait
    if (any(a /= merge(want + 1, -1, want /= -1))) error stop 'update self'
  end subroutine try
end program transfers
