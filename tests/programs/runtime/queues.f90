! devices: 3
! Work stays in order between queues, the host and devices, also where the program leaves it open.
program queues
  use openacc
  implicit none
  integer, parameter :: n = 100000
  integer :: a(n), b(n), i, q, t
  integer(8) :: total, sums(16)

  total = 0
  do q = 1, 100
    !$acc parallel loop reduction(+:total) async(q/2)
    do i = 1, n
      total = total + i
    end do
  end do
  !$acc wait
  if (total /= 50_8*n*(n + 1)) error stop 'queued reductions of one scalar'

  b = 0
  call acc_set_device_num(1, acc_device_nvidia)
  !$acc enter data copyin(b) create(a)
  call acc_set_device_num(0, acc_device_nvidia)
  !$acc enter data create(a)
  !$acc parallel loop async(1)
  do i = 1, n
    a(i) = i
  end do
  !$acc update self(a) async(1)
  call acc_set_device_num(1, acc_device_nvidia)
  !$acc wait(devnum: 0: 1) async(2)
  !$acc update device(a) async(2)
  !$acc parallel loop async(2)
  do i = 1, n
    b(i) = 2*a(i)
  end do
  call acc_memcpy_d2d(a, b, 4*n, 0, 1)
  !$acc exit data delete(a, b)
  call acc_set_device_num(0, acc_device_nvidia)
  !$acc exit data copyout(a)
  if (any(a /= [(2*i, i = 1, n)])) error stop 'through the host and back from a peer'

  !$omp parallel do private(b, total, i, q) num_threads(16)
  do t = 1, 16
    b = t
    do q = 1, 5
      !$acc parallel loop async(mod(t, 3))
      do i = 1, n
        b(i) = b(i) + 1
      end do
    end do
    total = 0
    !$acc parallel loop reduction(+:total)
    do i = 1, n
      total = total + b(i)
    end do
    sums(t) = total
  end do
  if (any(sums /= [(int(t + 5, 8)*n, t = 1, 16)])) error stop 'threads on one device'
  print '(a)', 'ok'
end program queues
