C     Fortran 77 as old solvers write it. Each region runs on the device
C     and, under if(.false.), as gfortran compiles it.
      PROGRAM LEGACY
      IMPLICIT REAL*8 (A-H,O-Z)
      PARAMETER (N=40, M=6)
      DIMENSION GOT(M,N), WANT(M,N)
      COMMON /COEF/ C(3), SCALE, NTERMS
!$ACC DECLARE CREATE(/COEF/)
!$ACC UPDATE DEVICE(/COEF/)
      CALL RUN(.TRUE., GOT, M, N)
      CALL RUN(.FALSE., WANT, M, N)
      DO 10 J = 1, N
      DO 10 I = 1, M
        IF (DABS(GOT(I,J)-WANT(I,J)) .LE. 1D-13*DABS(WANT(I,J))) GOTO 10
        PRINT *, I, J, GOT(I,J), WANT(I,J)
        STOP 1
   10 CONTINUE
      PRINT '(A)', 'ok'
      END

      BLOCK DATA
      REAL*8 C, SCALE
      COMMON /COEF/ C(3), SCALE, NTERMS
      DATA C, SCALE, NTERMS /1D0, -2D0, .5D0, 3D0, 3/
      END

      SUBROUTINE RUN(ON, R, M, N)
      IMPLICIT REAL*8 (A-H,O-Z)
      LOGICAL ON
      DIMENSION R(M,N), WORK(12), TABLE(4)
      CHARACTER*4 TAG, NAMES(2)*3
      INTEGER*2 ISMALL
      DATA TABLE /2*1D0, 2D0, 3D0/, NAMES /'up', 'Low'/
      CUBE(X) = X*X*X + TABLE(3)
!$ACC PARALLEL LOOP PRIVATE(WORK) COPYOUT(R) IF(ON)
      DO 30 J = 1, N
        DO 20 K = 1, 12
   20   WORK(K) = J + K
        CALL DAXPY(4, 2D0, WORK, 2, WORK(9), -1)
        R(1,J) = WORK(9) - CUBE(WORK(12))
        R(2,J) = POLY(DFLOAT(J))
        CALL BITS(DBLE(J), R(3,J), KEXP)
        R(4,J) = KEXP + TABLE(MOD(J,4)+1)
        ISMALL = J*700
        R(5,J) = WORK(4) + WORK(6) + ISMALL/3 + IDNINT(-J/2D0)
        R(6,J) = INDEX(TAG(J, NAMES(MOD(J,2)+1)), 'p')
   30 CONTINUE
      END

      SUBROUTINE DAXPY(N, A, X, INCX, Y, INCY)
      DOUBLE PRECISION A, X(1), Y(1)
      IF (N) 30, 30, 10
   10 IY = 1
      IF (INCY .LT. 0) IY = (1-N)*INCY + 1
      DO 20 I = 0, N-1
        Y(IY) = Y(IY) + A*X(1+I*INCX)
   20 IY = IY + INCY
   30 RETURN
      END

      REAL*8 FUNCTION POLY(X)
      IMPLICIT REAL*8 (A-H,O-Z)
      COMMON /COEF/ A(4), NT
      POLY = 0
      DO 10 K = NT, 1, -1
   10 POLY = POLY*X + A(K)
      POLY = POLY*A(4)
      END

      SUBROUTINE BITS(X, FRAC, KEXP)
      REAL*8 X, FRAC, Y
      INTEGER IWORD(2), MASKS(2)
      EQUIVALENCE (Y, IWORD(1))
      DATA MASKS /1048575, 1072693248/
      Y = X
      KEXP = ISHFT(IWORD(2), -20) - 1023
      IWORD(2) = IOR(IAND(IWORD(2), MASKS(1)), MASKS(2))
      FRAC = Y
      END

      CHARACTER*4 FUNCTION TAG(J, NAME)
      CHARACTER*(*) NAME
      TAG = CHAR(64+J)//NAME
      END
