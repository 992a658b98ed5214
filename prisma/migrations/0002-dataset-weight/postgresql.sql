-- AlterTable
ALTER TABLE "leafwise_dataset" ADD COLUMN     "weight" TEXT,
ADD COLUMN     "weightType" TEXT;
